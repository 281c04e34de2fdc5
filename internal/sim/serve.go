package sim

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxBody = 8 << 20
	// uploadName is what the vendor's clients call the one file that they send.
	uploadName = "ca.crt"
)

// serveCall answers one controller call: delay, faults, route, user, parameters, handler.
func (s *Sim) serveCall(w http.ResponseWriter, r *http.Request) {
	path := r.PathValue("path")
	sent, err := sentParams(r)
	if err != nil {
		encode(nil, badRequest("Could not parse the request")).send(w, r)
		return
	}
	authkey := sent.Get("authkey")
	sent.Del("authkey")
	fault := s.faults.take(path)
	time.Sleep(s.config.Latency + fault.Delay)

	out := fault.answer()
	if fault.Hold != nil && !fault.AfterEffect {
		<-fault.Hold
	}
	if !fault.breaksCall() || fault.AfterEffect {
		out = s.dispatch(r, path, authkey, fault.visible(sent))
	}
	s.wireLog.add(r, path, sent, out)
	if fault.Hold != nil && fault.AfterEffect {
		<-fault.Hold
	}
	fault.spoil(out).send(w, r)
}

func (s *Sim) dispatch(r *http.Request, path, authkey string, sent url.Values) response {
	route, err := findRoute(r.Method, path, s.config.Version)
	if err != nil {
		return encode(nil, err)
	}
	var username string
	if !route.public {
		if username, err = s.sso.identify(r, authkey); err != nil {
			return encode(nil, err)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cloud.advance(time.Now())
	record := Call{Time: s.cloud.now, User: username, Path: path, Params: sent, Write: route.writes}
	out := encode(s.cloudFor(route, record).run(route, record, origin(r)))
	record.Status = out.status
	s.remember(record)
	return out
}

// run checks the caller's rights and parameters and calls the handler.
func (cloud *Cloud) run(route *route, record Call, origin string) (any, error) {
	c := &call{Cloud: cloud, path: record.Path, broker: strings.HasPrefix(record.Path, "cloudbroker/"), origin: origin}
	var err error
	if !route.public {
		if c.user, err = cloud.authorize(record.User, record.Path); err != nil {
			return nil, err
		}
	}
	if c.params, err = route.admit(record.Params, cloud.version); err != nil {
		return nil, err
	}
	reply, err := route.handle(c)
	if route.writes {
		c.audit(statusOf(err))
	} else if c.user != nil {
		c.auditRead(statusOf(err))
	}
	return reply, err
}

// sentParams reads parameters where the controller does: the query of a GET, else the body.
func sentParams(r *http.Request) (url.Values, error) {
	if r.Method == http.MethodGet {
		return r.URL.Query(), nil
	}
	if r.ContentLength < 0 {
		return url.Values{}, nil // a chunked body is not parsed
	}
	if err := r.ParseMultipartForm(maxBody); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return nil, err
	}
	sent := maps.Clone(r.PostForm)
	if r.MultipartForm == nil {
		return sent, nil
	}
	for name, values := range sent {
		sent[name] = values[len(values)-1:] // of a repeated multipart field, only the last is kept
	}
	for name := range r.MultipartForm.File {
		file, header, err := r.FormFile(name)
		if err != nil {
			return nil, err
		}
		if header.Filename != uploadName {
			return nil, errors.Join(http.ErrMissingFile, file.Close())
		}
		content, err := io.ReadAll(file)
		if err = cmp.Or(err, file.Close()); err != nil {
			return nil, err
		}
		sent.Set(name, string(content))
	}
	return sent, nil
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
