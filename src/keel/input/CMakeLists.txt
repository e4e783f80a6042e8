keel_add_layer(input
  SOURCES complaints.cpp deck.cpp formula.cpp keys.cpp parmparse_deck.cpp parmparse_tokens.cpp
          parthenon_deck.cpp section.cpp
  PUBLIC keel::runtime
  PRIVATE PkgConfig::muparser)
