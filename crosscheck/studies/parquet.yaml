title: Types, dates and missing values in a .parquet file
data: {file: people.parquet, missing: [-99], derive: {stay: left - seen}, where: x <= 8.1 and x > 1.1}
response: {event: y}
models: {main: x + dose + group + stay}
inference: {intervals: wald}
