"""Sessions: launching them, following their jobs, and the page that shows them."""
