title: Title rows, Windows-1252, decimal commas, thousands and dates
data:
  file: european.csv
  skip_rows: [4]
  thousands: point
  dates: dd/mm/20yy
  derive: {stay: left - seen}
  where: seen >= "2023-02-01"
response: {event: y}
models: {main: z + region + log(income) + stay}
inference: {intervals: wald}
