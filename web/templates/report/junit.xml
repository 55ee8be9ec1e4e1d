<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="{{ name }}">
{%- for (suite, cases) in suites %}
  <testsuite name="{{ suite }}" timestamp="{{ timestamp }}" tests="{{ cases.len() }}" failures="{{ Self::count(cases, "failure") }}" errors="{{ Self::count(cases, "error") }}" skipped="{{ Self::count(cases, "skipped") }}">
  {%- for case in cases %}
    <testcase classname="{{ suite }}" name="{{ case.name }}" time="{{ "{:.3}"|format(case.seconds) }}">
    {%- if let Some(ending) = case.ending -%}
      <{{ ending }} message="{{ case.message }}">{{ case.message }}</{{ ending }}>
    {%- else if !case.message.is_empty() -%}
      <system-out>{{ case.message }}</system-out>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

