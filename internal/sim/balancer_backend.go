package sim

import (
	"cmp"
	"slices"
)

func createBackend(c *call, lb *Balancer) error {
	backend := Backend{Name: c.str("backendName"), Algorithm: "roundrobin"}
	if err := cmp.Or(checkNewPart(lb.Backends, "backend", backend.Name), tuneBackend(c, &backend)); err != nil {
		return err
	}
	lb.Backends = append(lb.Backends, backend)
	return nil
}

// tuneBackend leaves the servers with the settings that they have.
func tuneBackend(c *call, b *Backend) error {
	settings, err := c.serverSettings(b.DefaultSettings())
	if err == nil {
		b.Algorithm, b.defaults = cmp.Or(c.str("algorithm"), b.Algorithm), &settings
	}
	return err
}

// deleteBackend wants parts removed in the reverse of the order in which they are built, which is unconfirmed.
func deleteBackend(c *call, lb *Balancer) error {
	name := c.str("backendName")
	backend, err := findPart(lb.Backends, "backend", name)
	if err != nil {
		return err
	}
	if len(backend.Servers) > 0 ||
		slices.ContainsFunc(lb.Frontends, func(f Frontend) bool { return f.Backend == name }) {
		return conflict("Backend %s still has servers or a frontend", name)
	}
	return removePart(&lb.Backends, "backend", name)
}

// server reads the call's server, and if it is valid stores its options, laid over those given.
func (c *call) server(b *Backend, was ServerOptions) (Endpoint, error) {
	server, addressErr := c.endpoint("serverName", "address", "port")
	settings, settingsErr := c.serverSettings(was.ServerSettings)
	if err := cmp.Or(addressErr, settingsErr); err != nil {
		return server, err
	}
	if b.options == nil {
		b.options = map[string]ServerOptions{}
	}
	b.options[server.Name] = ServerOptions{cmp.Or(c.str("check"), was.Check), settings}
	return server, nil
}

func addBackendServer(c *call, b *Backend) error {
	if err := checkNewPart(b.Servers, "server", c.str("serverName")); err != nil {
		return err
	}
	server, err := c.server(b, ServerOptions{platformServerOptions.Check, b.DefaultSettings()})
	if err == nil {
		b.Servers = append(b.Servers, server)
	}
	return err
}

func updateBackendServer(c *call, b *Backend) error {
	stored, err := findPart(b.Servers, "server", c.str("serverName"))
	if err != nil {
		return err
	}
	server, err := c.server(b, b.OptionsOf(stored.Name))
	if err == nil {
		*stored = server
	}
	return err
}

func deleteBackendServer(c *call, b *Backend) error {
	delete(b.options, c.str("serverName"))
	return removePart(&b.Servers, "server", c.str("serverName"))
}
