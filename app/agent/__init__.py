"""`sandook agent`: works for a server over HTTP, on any system. It knows no database."""
