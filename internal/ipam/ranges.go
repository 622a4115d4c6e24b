package ipam

import "net/netip"

// The default ranges lie in 240.0.0.0/4, which is reserved: no one routes it.
var (
	// Simulated holds all the ranges below.
	Simulated = netip.MustParsePrefix("240.0.0.0/5")

	Pods      = netip.MustParsePrefix("240.0.0.0/6")
	Nodes     = netip.MustParsePrefix("244.0.0.0/12")
	Services  = netip.MustParsePrefix("245.0.0.0/16")
	Balancers = netip.MustParsePrefix("246.0.0.0/16")

	// APIServer is the endpoint of the Service named kubernetes, which may not be loopback.
	APIServer = netip.MustParseAddr("247.0.0.1")
)
