"""One module for each kind of file. A library parses it; these find the table and check what comes back."""
