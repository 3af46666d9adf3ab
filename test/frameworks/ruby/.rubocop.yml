AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
Style/HashSyntax:
  EnforcedShorthandSyntax: either
