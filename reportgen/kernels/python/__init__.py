"""The Python kernel. Modules that import a numerical library are loaded only once the code has."""
