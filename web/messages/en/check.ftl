## Rules' pages

manual-title = { $rule } (default: { $severity })
manual-given = Given `{ $path }`:
manual-reported = Reported, with `{ $path }`:
manual-accepted = Accepted, with `{ $path }`:
manual-deleted = the file is deleted.
no-such-rule = there is no rule `{ $rule }`
no-such-rule-help = `terrace check --explain` lists the rules
rule-meant = did you mean `{ $rule }`?
