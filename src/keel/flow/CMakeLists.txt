# What needs no mesh: decks, initial fields, bodies and plotfiles.
keel_add_layer(flow_front
  SOURCES body_keys.cpp boundary_keys.cpp initial_fields.cpp initial_keys.cpp job.cpp
          output_keys.cpp refinement_keys.cpp settings.cpp
  PUBLIC keel::driver)
