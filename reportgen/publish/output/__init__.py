"""Writing files into an output folder, and the manifest that says which files there are ours."""
