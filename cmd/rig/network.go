package rig

import (
	"fmt"
	"net"
)

// OnlyLoopback fails if any other network interface is up.
func OnlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, device := range interfaces {
		if device.Flags&net.FlagUp != 0 && device.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", device.Name)
		}
	}
	return err
}
