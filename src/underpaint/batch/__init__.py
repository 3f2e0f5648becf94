"""The same work on many photos: on this machine's cores, or on a Dask cluster."""
