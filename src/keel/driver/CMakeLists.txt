keel_add_layer(driver
  SOURCES driver.cpp stop_request.cpp
  PUBLIC keel::output)
