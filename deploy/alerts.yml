# Sample Prometheus rules. They assume a scrape job named decort-console, and one console with any number of replicas.
# Metrics of jobs and deliveries count the whole database, so the rules take their max over replicas.
groups:
  - name: decort-console
    rules:
      - alert: ConsoleDown
        expr: absent(up{job="decort-console"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No replica of the console answers.}

      - alert: ConsoleDatabaseAway
        expr: up{job="decort-console"} == 1 unless on (instance) console_jobs
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot read its database."}

      - alert: ConsoleControllerFailing
        expr: >-
          sum(rate(console_controller_errors_total{cause=~"unreachable|timeout|broken|garbled"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Calls to the controller get no proper answer.}

      - alert: ConsoleJobsFailing
        expr: >-
          max(increase(console_jobs_ended_total{outcome="failed"}[30m])) >= 5
          and max(increase(console_jobs_ended_total{outcome="failed"}[30m]))
            > 0.25 * sum(max by (outcome) (increase(console_jobs_ended_total[30m])))
        labels: {severity: warning}
        annotations: {summary: Over a quarter of the jobs that ended in the last 30 minutes failed.}

      - alert: ConsoleJobWaitsForPerson
        expr: max by (state) (console_oldest_job_seconds{state=~"needs_attention|needs_sign_in|awaiting_approval"}) > 3600
        labels: {severity: warning}
        annotations: {summary: "A job has been in {{ $labels.state }} for over an hour."}

      - alert: ConsoleQueueStuck
        expr: max(console_oldest_job_seconds{state="queued"}) > 3600
        labels: {severity: warning}
        annotations: {summary: A job has been queued for over an hour.}

      - alert: ConsoleNotificationsLate
        expr: max(console_oldest_delivery_seconds) > 3600
        labels: {severity: warning}
        annotations: {summary: A mail or a webhook has been undelivered for over an hour.}

      - alert: ConsoleNotificationsGivenUp
        expr: max(increase(console_deliveries_ended_total{outcome="failed"}[1h])) >= 5
        labels: {severity: warning}
        annotations: {summary: Several mails or webhooks were given up in the last hour.}
