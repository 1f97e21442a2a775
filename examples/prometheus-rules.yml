# Example alert rules. Every worker reports the line's lag, tree and drift, hence the max().
groups:
  - name: tocstream
    rules:
      - alert: TocstreamDrift
        expr: max by (station, signal) (tocstream_drift_alarm) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.signal }} has drifted at station {{ $labels.station }}"
          description: The alerts topic and the dashboard give the size of the change and sample pages.

      - alert: TocstreamUnhealthy
        expr: tocstream_healthy == 0 or tocstream_reachable == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is stuck, or cannot reach the broker or the store"

      - alert: TocstreamStalled
        expr: >
          max(tocstream_lag_events{topic="pages"}) > 0
          and sum(rate(tocstream_stage_events_total{stage="read"}[10m])) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Pages are waiting and none is being read

      - alert: TocstreamFallingBehind
        expr: max by (topic) (tocstream_lag_events > 1000 and deriv(tocstream_lag_events[30m]) > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The lag of {{ $labels.topic }} keeps growing: add workers"

      - alert: TocstreamDeadLetters
        expr: sum(increase(tocstream_dead_letters_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The line gave up on some events; `tocstream dead-letters` lists them

      - alert: TocstreamTreeWorseThanShipped
        expr: max(delta(tocstream_tree_errors[1d]) - delta(tocstream_tree_shipped_errors[1d])) > 10
        labels: {severity: warning}
        annotations:
          summary: Learning has made the page tree worse; `tocstream models` can roll it back
