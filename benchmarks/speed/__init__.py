"""searchrelay beside its peers, through every interface, on instant loopback mock vendors."""
