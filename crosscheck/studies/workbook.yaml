title: A sheet with a title, merged cells and mixed types
data: {file: people.xlsx, skip_rows: [4], missing: [-99], derive: {stay: left - seen}}
variables: {dose: {type: categorical}}
response: {event: y}
models: {main: x + dose + first + stay + site}
inference: {intervals: wald}
