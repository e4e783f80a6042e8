keel_add_layer(driver
  SOURCES bench.cpp driver.cpp engine.cpp fit.cpp run_request.cpp stop_request.cpp
  PUBLIC keel::input keel::output)
