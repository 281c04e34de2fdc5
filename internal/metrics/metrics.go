// Package metrics tells Prometheus how the controller, the queue and the streams are doing.
package metrics

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/store"
)

const scrapeTimeout = 5 * time.Second

// Metrics counts calls to the controller. The rest is read when Prometheus asks.
type Metrics struct {
	latency  *prometheus.HistogramVec
	failures *prometheus.CounterVec
}

// New starts counting.
func New() *Metrics {
	return &Metrics{
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "console_controller_call_seconds",
			Help:    "How long calls to the controller took.",
			Buckets: []float64{0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600}}, []string{"endpoint"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "console_controller_errors_total",
			Help: "Calls to the controller that failed."},
			[]string{"endpoint", "cause"}),
	}
}

var causes = map[error]string{
	decort.ErrRefused:      "refused",
	decort.ErrUnauthorized: "unauthorized",
	decort.ErrForbidden:    "forbidden",
	decort.ErrNotFound:     "not_found",
	decort.ErrNoRoute:      "no_route",
	decort.ErrUnreachable:  "unreachable",
	decort.ErrThrottled:    "throttled",
	decort.ErrTimeout:      "timeout",
	decort.ErrBroken:       "broken",
	decort.ErrGarbled:      "garbled",
}

// ObserveCall is a decort.Config's Observe.
func (m *Metrics) ObserveCall(endpoint string, took time.Duration, err error) {
	m.latency.WithLabelValues(endpoint).Observe(took.Seconds())
	if failure, ok := errors.AsType[*decort.Error](err); ok {
		m.failures.WithLabelValues(endpoint, causes[failure.Kind]).Inc()
	}
}

// Handler serves the metrics at /metrics. Those of the queue are left out while the database is away.
func (m *Metrics) Handler(db *store.Store, openStreams func() int) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.latency, m.failures, queue{db}, outcomes{db}, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "console_streams",
			Help: "Event streams open on this replica."},
			func() float64 { return float64(openStreams()) }))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics",
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	return mux
}

var (
	depth  = prometheus.NewDesc("console_jobs", "Unfinished jobs, on all replicas.", []string{"state"}, nil)
	oldest = prometheus.NewDesc("console_oldest_job_seconds",
		"The longest that a job in a state has gone without a change.", []string{"state"}, nil)
)

type queue struct{ db *store.Store }

func (queue) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- depth
	descriptions <- oldest
}

func (q queue) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	backlogs, err := q.db.Backlogs(ctx)
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(depth, err)
		return
	}
	for _, state := range job.Unfinished {
		var jobs, age float64
		if i := slices.IndexFunc(backlogs, func(b store.Backlog) bool { return b.State == state }); i >= 0 {
			jobs, age = float64(backlogs[i].Jobs), time.Since(backlogs[i].Since).Seconds()
		}
		metrics <- prometheus.MustNewConstMetric(depth, prometheus.GaugeValue, jobs, string(state))
		metrics <- prometheus.MustNewConstMetric(oldest, prometheus.GaugeValue, age, string(state))
	}
}
