"""The papers' experiments. `running.run_studies` runs them."""
