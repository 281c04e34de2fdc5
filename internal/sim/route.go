package sim

import (
	"net/http"
	"strings"
)

// api is the set of API groups that serve a route.
type api int

const (
	cloudapi api = 1 << iota
	cloudbroker
	both = cloudapi | cloudbroker
)

// A handler answers one call with the cloud locked. Its reply is sent as JSON,
// unless it is a raw, an accepted or a stream. It must refuse before it changes anything.
type handler func(c *call) (reply any, err error)

// A route is one endpoint of the contract.
type route struct {
	handle   handler
	params   []param
	writes   bool
	since    Version
	getSince Version // the release from which it takes GET in place of POST, if any
	public   bool    // needs no token
}

// routes is keyed by path, such as "cloudapi/compute/get". Each kind's file fills it in its init.
var routes = map[string]*route{}

// twins are the routes made by one declaration.
type twins []*route

// read declares an endpoint that changes nothing. See parseParams for the form of params.
func read(groups api, path, params string, h handler) twins {
	var made twins
	for group, name := range map[api]string{cloudapi: "cloudapi/", cloudbroker: "cloudbroker/"} {
		if groups&group == 0 {
			continue
		}
		if routes[name+path] != nil {
			panic("sim: " + name + path + " is declared twice")
		}
		r := &route{handle: h, params: parseParams(params, group), since: V388}
		routes[name+path] = r
		made = append(made, r)
	}
	return made
}

// write declares an endpoint that changes the cloud. Its calls are journalled and audited.
func write(groups api, path, params string, h handler) twins {
	return read(groups, path, params, h).each(func(r *route) { r.writes = true })
}

// since hides the routes from older releases.
func (t twins) since(v Version) twins { return t.each(func(r *route) { r.since = v }) }

// getSince replaces POST with GET from that release on.
func (t twins) getSince(v Version) twins { return t.each(func(r *route) { r.getSince = v }) }

// public lets the routes be called with no token.
func (t twins) public() twins { return t.each(func(r *route) { r.public = true }) }

func (t twins) each(change func(*route)) twins {
	for _, r := range t {
		change(r)
	}
	return t
}

func (r *route) verb(v Version) string {
	if r.getSince != "" && v >= r.getSince {
		return http.MethodGet
	}
	return http.MethodPost
}

func findRoute(verb, path string, v Version) (*route, error) {
	r := routes[path]
	if r == nil || v < r.since || verb != r.verb(v) {
		return nil, &refusal{status: http.StatusNotFound, plain: true,
			message: "Could not find method " + strings.ReplaceAll(path, "/", "_")}
	}
	return r, nil
}
