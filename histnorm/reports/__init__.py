"""From predictions to metrics, tables, figures and reports. Nothing here trains."""
