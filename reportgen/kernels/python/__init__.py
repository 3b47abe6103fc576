"""The Python kernel. Only `frames`, `svg` and `pyplot` import a numerical library, and they load on demand."""
