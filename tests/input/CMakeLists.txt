keel_add_tests(input
  SOURCES formula_test.cpp keys_test.cpp parmparse_deck_test.cpp parthenon_deck_test.cpp
  LIBRARIES keel::input)
