checks:
  - id: denies-are-logged
    on: firewall-rule
    where: rule.action == "deny"
    require: rule.logged
    severity: low
    message: Deny rules must log

  - id: no-remote-login-from-outside
    on: firewall-rule
    where: rule.enabled && rule.action == "allow" && rule.from_outside
    require: '!rule.matchesService("tcp/22,3389")'
    severity: high
    message: SSH and RDP must not be open to the outside
    fix: Allow them from the jump hosts only.

tests:
  - name: a deny that does not log is reported
    policy: denies-are-logged
    firewall:
      rules:
        - { name: quiet, action: deny }
        - { name: loud, action: deny, logged: true }
    expect: fail
    findings: [quiet]

  - name: a port range hides nothing
    policy: no-remote-login-from-outside
    firewall:
      rules:
        - { name: web, action: allow, service: tcp/443 }
        - { name: office, action: allow, from: 10.80.0.0/16, service: tcp/22 }
        - { name: low-ports, action: allow, service: tcp/1-1024 }
    expect: fail
    findings: [low-ports]
