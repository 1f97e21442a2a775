"""The dashboard, health and metrics."""
