keel_add_layer(driver
  SOURCES driver.cpp engine.cpp run_request.cpp stop_request.cpp
  PUBLIC keel::input keel::output)
