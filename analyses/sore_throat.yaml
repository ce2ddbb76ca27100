data: data/sore_throat.csv
response: {event: sore_throat == 1}
models: {main: duration + device}
