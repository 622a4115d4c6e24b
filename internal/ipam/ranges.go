package ipam

import "net/netip"

// The default ranges lie in 240.0.0.0/4, which is reserved, and in 3fff::/20, which
// is kept for documentation: no one routes them.
var (
	Pods      = netip.MustParsePrefix("240.0.0.0/6")
	Nodes     = netip.MustParsePrefix("244.0.0.0/12")
	External  = netip.MustParsePrefix("244.16.0.0/12")
	Services  = netip.MustParsePrefix("245.0.0.0/16")
	Balancers = netip.MustParsePrefix("246.0.0.0/16")
	// APIServer is the endpoint of the Service named kubernetes, which may not be loopback.
	APIServer = netip.MustParseAddr("247.0.0.1")

	Pods6      = netip.MustParsePrefix("3fff:b00::/32")
	Nodes6     = netip.MustParsePrefix("3fff:b01::/96")
	Services6  = netip.MustParsePrefix("3fff:b02::/112")
	Balancers6 = netip.MustParsePrefix("3fff:b03::/112")

	simulated  = netip.MustParsePrefix("240.0.0.0/5")
	simulated6 = netip.MustParsePrefix("3fff:b00::/30")
)

// Simulated reports whether addr lies in one of the default ranges.
func Simulated(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	return simulated.Contains(addr) || simulated6.Contains(addr)
}

// Twin returns the address of an IPv6 range that ends in an IPv4 address. It is as
// unique as that address, so a second family needs no book of its own.
func Twin(in netip.Prefix, of netip.Addr) netip.Addr {
	bytes := in.Addr().As16()
	copy(bytes[12:], of.AsSlice())
	return netip.AddrFrom16(bytes)
}

// TwinPodRange returns the /64 that goes with a range of IPv4 addresses.
func TwinPodRange(of netip.Prefix) netip.Prefix {
	bytes := Pods6.Addr().As16()
	copy(bytes[4:8], of.Addr().AsSlice())
	return netip.PrefixFrom(netip.AddrFrom16(bytes), 64)
}
