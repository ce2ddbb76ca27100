title: Does starting AZT at once delay the symptoms of AIDS?
design: randomized
exposure: azt

data: {file: data/azt.csv, subjects: veterans}

variables:
  azt: {label: AZT timing, reference: delayed}

response: {events: symptoms, trials: symptoms + no_symptoms, label: developing symptoms}

models:
  race: race
  main: azt + race
  interaction: azt * race
final: main
