# Mine
- id: "17"
  alias: &a Alarm
  description: |
    - two
    lines
  actions: !include alarm.yaml

- id: autex-switch.fan
  alias: *a
  triggers: [{at: "07:00"}]
