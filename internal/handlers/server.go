// Package handlers is the console's HTTP surface: pages, the JSON API and the event stream.
// It knows kinds only through resource.Registry.
package handlers

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"decort-console/internal/auth"
	"decort-console/internal/collector"
	"decort-console/internal/decort"
	"decort-console/internal/jobs"
	"decort-console/internal/notify"
	"decort-console/internal/resource"
	"decort-console/internal/scheduler"
	"decort-console/internal/store"
	"decort-console/internal/submit"
	"decort-console/internal/views"
	"decort-console/static"
)

// Config is what the handlers need.
type Config struct {
	Store      *store.Store
	Controller *decort.Controller
	Auth       *auth.Authenticator
	Keyring    *auth.Keyring
	Jobs       *jobs.Engine
	Changes    *submit.Service
	Notify     *notify.Service
	Scheduler  *scheduler.Service
	Collector  *collector.Service
	Kinds      resource.Registry
	Overview   resource.OverviewReader
	Users      resource.Users
	// CheckCloudInit has an i18n.Message for a text that cannot be saved as cloud-init.
	CheckCloudInit func(string) error
	// Holders lists what a record names of all that holds it, as plan.Resource does.
	Holders func(decort.Record) []string
	// Graphs may have no Template, and is then not shown.
	Graphs resource.OutsideLink
	Lists  *resource.ListCache
	Log    *slog.Logger

	// PublicURL is the console's address as browsers see it. It may have a path, and may be empty.
	PublicURL      url.URL
	TrustedProxies []netip.Prefix
	// A session ends after SessionIdle with no use, and after SessionMax in any case.
	SessionIdle, SessionMax time.Duration
	Heartbeat               time.Duration
	// MaxStreams is how many event streams one user may have open on this replica.
	MaxStreams int
	Demo       bool
}

// A Server is the console's http.Handler.
type Server struct {
	Config
	router   chi.Router
	sessions *sessionStore
	attempts *attemptLimiter
	streams  streamCounter
	// packedDocument is the OpenAPI document, in gzip.
	packedDocument func() ([]byte, error)
	reference      keptDocument
	// longWorkbook lets one long XLSX file be made at a time, as that takes memory beside its list's.
	longWorkbook sync.Mutex
	// draining ends streams at shutdown, as they would never end by themselves.
	draining context.Context
	drain    context.CancelFunc
}

// New builds the router.
func New(config Config) (*Server, error) {
	s := &Server{Config: config, attempts: newAttemptLimiter()}
	s.sessions = &sessionStore{config: &s.Config}
	s.packedDocument = sync.OnceValues(s.packDocument)
	s.draining, s.drain = context.WithCancel(context.Background())
	sameOrigin, err := s.sameOrigin()
	if err != nil {
		return nil, err
	}
	s.router = chi.NewRouter()
	s.router.Use(s.logging, s.prepare, s.recovering, s.limitBody, sameOrigin)
	s.router.NotFound(s.unrouted(errNoPage))
	s.router.MethodNotAllowed(s.unrouted(errWrongVerb))
	s.publicRoutes(s.router)
	s.router.Group(func(r chi.Router) {
		r.Use(s.authenticate, s.namingIgnored)
		s.jobRoutes(r)
		s.revertRoutes(r)
		s.accessRoutes(r)
		s.approvalRoutes(r)
		s.notificationRoutes(r)
		s.savedRoutes(r)
		r.Get(views.ReferencePath, s.handle(s.referencePage))
		r.With(s.inMode(decort.Admin)).Get("/admin/audit", s.handle(s.markingFaults(s.auditPage)))
		r.With(s.inMode(decort.Admin)).Get("/api/v1/admin/audit", s.handle(s.auditJSON))
		for _, mode := range []decort.Mode{decort.User, decort.Admin} {
			s.historyRoutes(r.With(s.inMode(mode)), mode)
			s.modeRoutes(r.With(s.inMode(mode)), "/"+string(mode))
		}
	})
	return s, nil
}

func (s *Server) publicRoutes(r chi.Router) {
	r.Get("/healthz", s.handle(s.health))
	r.Get("/readyz", s.handle(s.ready))
	r.Get("/static/*", static.Serve)
	r.Get(views.DocumentPath, s.handle(s.documentJSON))
	r.Get("/", s.handle(func(w http.ResponseWriter, r *http.Request) error { return s.redirect(w, r, homePath) }))
	r.Get("/login", s.handle(s.loginPage))
	r.Post("/logout", s.handle(s.signOut))
	r.Post("/preferences", s.handle(s.setPreferences))
	r.Get("/auth/{authenticator}/start", s.handle(s.startSignIn))
	r.Get("/auth/{authenticator}/callback", s.handle(s.finishSignIn))
	r.Post("/auth/{authenticator}", s.handle(s.signInWithSecret))
}

func (s *Server) jobRoutes(r chi.Router) {
	r.Get("/jobs", s.handle(s.markingFaults(s.jobsPage)))
	r.Get("/jobs/running", s.handle(s.runningJobs))
	r.Get("/jobs/{job}", s.handle(s.jobPage))
	r.Get("/jobs/{job}/{decision}", s.handle(s.decisionPage))
	r.Post("/jobs/{job}/{decision}", s.handle(s.decideFromPage))
	r.Get("/api/v1/jobs", s.handle(s.jobsJSON))
	r.Get("/api/v1/jobs/{job}", s.handle(s.jobAfterWait))
	r.Post("/api/v1/jobs/{job}/{decision}", s.handle(s.decideJSON))
	r.Get("/api/v1/events", s.handle(s.events))
}

// modeRoutes serves a mode. A create has "new" for its {id}, and an action on many has "bulk".
func (s *Server) modeRoutes(r chi.Router, mode string) {
	r.Get(mode, s.handle(s.overviewPage))
	r.Get(mode+"/search", s.handle(s.searchPage))
	r.Get(mode+"/"+views.BinSection, s.handle(s.markingFaults(s.binPage)))
	s.scheduleRoutes(r, mode)
	r.Get(mode+"/{kind}", s.withKind(s.listPage))
	r.Get(mode+"/{kind}/new", s.withKind(s.formPage))
	r.Post(mode+"/{kind}/new", s.withKind(s.postForm))
	r.Get(mode+"/{kind}/{id}", s.withKind(s.detailPage))
	r.Get(mode+"/{kind}/{id}/menu", s.withKind(s.menu))
	r.Get(mode+"/{kind}/{id}/"+views.UsedBySlug, s.withKind(s.usedBy))
	r.Get(mode+"/{kind}/{id}/"+views.ActivitySlug, s.withKind(s.activity))
	r.Get(mode+"/{kind}/{id}/{action}", s.withKind(s.formOrSecret))
	r.Post(mode+"/{kind}/{id}/{action}", s.withKind(s.postForm))

	api := "/api/v1" + mode
	r.Get(api+"/search", s.handle(s.searchJSON))
	r.Get(api+"/"+views.BinSection, s.handle(s.binJSON))
	r.Get(api+"/{kind}", s.withKind(s.listJSON))
	r.Post(api+"/{kind}", s.withKind(s.postJSON))
	r.Get(api+"/{kind}/{id}", s.withKind(s.itemJSON))
	r.Get(api+"/{kind}/{id}/"+views.ActivitySlug, s.withKind(s.activity))
	r.Get(api+"/{kind}/{id}/protection", s.withKind(s.protectionJSON))
	s.tabRoutes(r, api+"/{kind}/{id}")
	r.Get(api+"/{kind}/{id}/{action}", s.withKind(s.describeOrAnswer))
	r.Post(api+"/{kind}/{id}/{action}", s.withKind(s.postJSON))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.router.ServeHTTP(w, s.withoutBase(r))
}

// Routes exposes the router, so that tests can walk it.
func (s *Server) Routes() chi.Routes { return s.router }

// EndStreams closes the event streams, so that a shutdown need not wait for them.
func (s *Server) EndStreams() { s.drain() }
