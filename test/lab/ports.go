package lab

import (
	"net"
	"net/netip"
)

const loopback = "127.0.0.1"

// freeAddresses holds every port until it has them all, so that no two are the same.
func freeAddresses(count int) ([]netip.AddrPort, error) {
	addresses := make([]netip.AddrPort, count)
	for i := range addresses {
		listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		if addresses[i], err = netip.ParseAddrPort(listener.Addr().String()); err != nil {
			return nil, err
		}
	}
	return addresses, nil
}
