"""Every feature through every interface, beside what it competes with."""
