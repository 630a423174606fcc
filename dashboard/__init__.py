"""Plotly Dash pages inside the admin. They compute no statistic, and have no tables of their own."""
