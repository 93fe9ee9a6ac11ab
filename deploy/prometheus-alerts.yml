# Example rules, for a scrape job named bdx that covers every server and worker.
groups:
  - name: bdx
    rules:
      - alert: BdxDown
        expr: up{job="bdx"} == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
      - alert: BdxDatabaseDown
        expr: bdx_database_up == 0
        for: 1m
        annotations:
          summary: "{{ $labels.instance }} cannot read its database"
      - alert: BdxDiskFull
        expr: bdx_disk_full == 1
        annotations:
          summary: "{{ $labels.instance }} refuses new work until its disk has room"
      - alert: BdxDiskLow
        expr: bdx_disk_free_bytes < 2 * 1024 ^ 3
        for: 15m
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanize1024 }}B of disk left"
      - alert: BdxQueueStuck
        expr: max(bdx_oldest_unclaimed_seconds) > 120
        for: 1m
        annotations:
          summary: Accepted missions are not being launched; check Temporal and the workers
      - alert: BdxSlowLaunches
        expr: histogram_quantile(0.9, sum by (provider, le) (rate(bdx_launch_seconds_bucket[30m]))) > 15
        for: 15m
        annotations:
          summary: "Launches on {{ $labels.provider }} take {{ $value | humanizeDuration }}"
      - alert: BdxRunsFailing
        expr: |
          sum by (provider) (increase(bdx_runs_ended_total{outcome="failed"}[1h])) >= 5
          and
          sum by (provider) (increase(bdx_runs_ended_total{outcome="failed"}[1h]))
            / sum by (provider) (increase(bdx_runs_ended_total[1h])) > 0.5
        annotations:
          summary: "Most runs on {{ $labels.provider }} fail"
      - alert: BdxSpendHigh
        expr: sum(increase(bdx_spend_usd_total[24h])) > 100
        annotations:
          summary: "Agents have reported {{ $value | humanize }} US dollars in a day"
      - alert: BdxAlertsNotDelivered
        expr: max by (status) (bdx_deliveries) > 0
        for: 15m
        annotations:
          summary: "{{ $value }} of bdx's own alerts are {{ $labels.status }}; see the Integrations page"
      - alert: BdxLedgerStale
        expr: max(bdx_ledgers{state="stale"}) > 0
        for: 10m
        annotations:
          summary: "{{ $value }} ledgers cannot be read; run bdx doctor"
