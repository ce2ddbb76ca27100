title: "Text that stays text\n\"); stop(\"in the title\") # \\"
data: {file: it's é.tsv, derive: {level: '`a "b" \ #c` + 体重', subjects: T > 5}}
response: {event: data}
models:
  data: T + if
  'a "model" \ é`': . - level
  if: c * if + level + subjects + spline(T, 2)
report: {show: ['a "model" \ é`']}
inference: {errors: {cluster: d}}
