# An example. Put your own managers, secrets and states here, then run `npx cdk deploy`.
targets:
  - name: prod-nsx
    kind: nsx-t # nsx-t, nsx-v, vsphere, vcd, vra or kubernetes
    url: https://nsx.example.com
    credentials:
      secret: driftwall/prod-nsx # in Secrets Manager: {"username": "…", "password": "…"}
    # tls: { ca: ./nsx-ca.pem }
    states:
      - s3://example-terraform-state/network/**/*.tfstate

schedule: { at: "02:00", timeZone: UTC }

# network:
#   vpc: vpc-0a1b2c3d
#   subnets: [subnet-0a1b2c3d, subnet-4e5f6a7b]

# notify:
#   email: [network-team@example.com]
