"""`reportgen serve`: a web server, and a watcher that rebuilds on each save."""
