title: Types, dates and missing values in a .xpt file
data: {file: people.xpt, missing: [-99], derive: {stay: left - seen}, where: x <= 8.1 and x > 1.1}
response: {event: y}
models: {main: x + dose + group + stay}
inference: {intervals: wald}
