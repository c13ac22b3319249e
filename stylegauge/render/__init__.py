"""What the reports share: documents, tables, figures and pages."""
