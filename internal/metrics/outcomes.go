package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"decort-console/internal/job"
	"decort-console/internal/store"
)

var (
	jobsEnded = prometheus.NewDesc("console_jobs_ended_total", "Jobs that have ended, on all replicas.",
		[]string{"outcome"}, nil)
	deliveriesEnded = prometheus.NewDesc("console_deliveries_ended_total",
		"Mails and webhooks that were delivered or given up, on all replicas.", []string{"outcome"}, nil)
	deliveriesPending = prometheus.NewDesc("console_deliveries_pending",
		"Mails and webhooks that are yet to be delivered.", nil, nil)
	oldestDelivery = prometheus.NewDesc("console_oldest_delivery_seconds",
		"The age of the oldest notice that is yet to be delivered.", nil, nil)
)

// outcomes reads counters from the database, where a restart does not reset them.
type outcomes struct{ db *store.Store }

func (outcomes) Describe(descriptions chan<- *prometheus.Desc) {
	for _, description := range []*prometheus.Desc{jobsEnded, deliveriesEnded, deliveriesPending, oldestDelivery} {
		descriptions <- description
	}
}

func (o outcomes) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	jobs, err := o.db.Totals(ctx, store.JobsEnded)
	collectTotals(metrics, jobsEnded, jobs, err, job.Succeeded, job.Failed, job.Cancelled)
	deliveries, err := o.db.Totals(ctx, store.DeliveriesEnded)
	collectTotals(metrics, deliveriesEnded, deliveries, err, store.Delivered, store.Undelivered)

	pending, since, err := o.db.PendingDeliveries(ctx)
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(deliveriesPending, err)
		return
	}
	var age float64
	if pending > 0 {
		age = time.Since(since).Seconds()
	}
	metrics <- prometheus.MustNewConstMetric(deliveriesPending, prometheus.GaugeValue, float64(pending))
	metrics <- prometheus.MustNewConstMetric(oldestDelivery, prometheus.GaugeValue, age)
}

// collectTotals gives every outcome, even at 0, or an alert would miss the first of its kind.
func collectTotals[T ~string](
	metrics chan<- prometheus.Metric, description *prometheus.Desc, totals map[string]int64, err error, all ...T,
) {
	if err != nil {
		metrics <- prometheus.NewInvalidMetric(description, err)
		return
	}
	for _, outcome := range all {
		metrics <- prometheus.MustNewConstMetric(description, prometheus.CounterValue,
			float64(totals[string(outcome)]), string(outcome))
	}
}
