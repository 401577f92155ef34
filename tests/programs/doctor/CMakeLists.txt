foreach(name broken_driver small_disk)
    add_library(doctor_${name} MODULE ${name}.c)
    set_target_properties(doctor_${name} PROPERTIES PREFIX "")
endforeach()
