title: How do people choose to travel between Sydney and Melbourne?
introduction: >
  Each of 210 travellers chose among air, train, bus and car (data from Greene’s Econometric Analysis, 7th edition, Table F18.2). Cost and waiting time belong to
  the options. Income belongs to the traveller, so it can matter only through an interaction with the mode. Travellers
  by air, train and bus were oversampled, so the odds ratios for the modes themselves do not describe the population.
exposure: [cost, income]

data: {file: data/travel_mode.csv, subjects: options}

variables:
  mode: {levels: [car, air, train, bus]}
  cost: {label: generalised cost, unit: dollars, per: 10}
  wait: {label: waiting time, unit: minutes, per: 10}
  income: {label: household income, unit: thousand dollars, per: 10}

response: {event: chosen, label: being chosen}

models:
  options: {terms: mode + cost + wait, strata: traveller}
  income: {terms: mode + cost + wait + mode:income, strata: traveller}
