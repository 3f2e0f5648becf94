"""What a change costs at each sample of one plane: high where it would show to a steganalyser."""
