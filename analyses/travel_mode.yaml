title: How do people choose to travel between Sydney and Melbourne?
introduction: >
  Each of 210 travellers chose among air, train, bus and car (data from Greene’s Econometric Analysis, 7th edition,
  Table F18.2). Cost and waiting time differ between the options. Income is the same for all of a traveller’s options,
  so it can matter only through an interaction with the mode. The odds ratios for the modes themselves should not be
  taken at face value, for two reasons. First, travellers by air, train and bus were oversampled. Second, the ratios
  compare modes at equal waiting time. That comparison is an extrapolation, because the wait is always zero for the
  car and never zero for the other modes.
exposure: [cost, income]

data: {file: data/travel_mode.csv, subjects: options}

variables:
  mode: {levels: [car, air, train, bus]}
  cost: {label: generalised cost, unit: dollars, per: 10}
  wait: {label: waiting time, unit: minutes, per: 10}
  income: {label: household income, unit: thousand dollars, per: 10}

response: {event: chosen, label: choosing a given option}

models:
  options: {terms: mode + cost + wait, strata: traveller}
  income: {terms: mode + cost + wait + mode:income, strata: traveller}
