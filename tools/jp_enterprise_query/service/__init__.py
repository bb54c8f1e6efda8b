"""What stands behind every front end: `Service(caller).run(request)` gives the answer."""
