name: table
description: CSV rows through a join, a filter, casts, text functions and a codelist.
output: out/table.parquet
pipelines:
  - name: table
    sources:
      - {id: orders, format: csv, uri: orders.csv, geometry: false}
      - {id: customers, format: csv, uri: customers.csv, geometry: false}
    base: orders
    steps:
      - {type: attribute_join, source: customers, left: customer, right: code, fields: {name: name, region: region}}
      - {type: filter, where: "status <> 'X' AND CAST(amount AS DOUBLE) >= 20"}
    mapping:
      - {to: order_id, from: order_id, cast: BIGINT}
      - {to: ordered, from: ordered, cast: DATE}
      - {to: quantity, from: quantity, cast: INTEGER}
      - {to: amount, from: amount, cast: DOUBLE}
      - {to: product, expr: upper(trim(product))}
      - {to: buyer, expr: "name || ' (' || region || ')'"}
      - to: stage
        codelist:
          source: status
          default: other
          cases:
            - {match: 'N', value: new}
            - {match: 'P', value: paid}
            - {match: 'S', value: shipped}
    layers:
      - {layer: table}
