"""SOC incidents: an alert, and a day of a company's records."""
