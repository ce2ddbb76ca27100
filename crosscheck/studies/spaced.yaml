title: Gzipped text that is separated by spaces
data: people.txt.gz
response: {event: y}
models: {main: .}
exact: {height: {term: height, alternative: greater}}
