"""Where the table lies in a text file or a sheet: its header, its rows of data, and all the rest."""
