set(generated ${CMAKE_CURRENT_BINARY_DIR}/reckon/v1)
file(GLOB protos CONFIGURE_DEPENDS reckon/v1/*.proto)
# A file may gain its first service.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})
foreach(proto ${protos})
  cmake_path(GET proto STEM name)
  set(outputs ${generated}/${name}.pb.cc ${generated}/${name}.pb.h)
  set(flags --cpp_out=.)
  list(APPEND messages ${generated}/${name}.pb.cc)
  file(STRINGS ${proto} services REGEX "^service ")
  if(services)
    list(APPEND outputs ${generated}/${name}.grpc.pb.cc ${generated}/${name}.grpc.pb.h)
    list(APPEND flags --grpc_out=. --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
    list(APPEND stubs ${generated}/${name}.grpc.pb.cc)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} ${flags} ${proto}
    DEPENDS ${protos})
endforeach()

# gRPC serves health checks without their descriptor, which reflection needs to let a client call them.
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATH_SUFFIXES share/grpc-proto REQUIRED)
add_custom_command(
  OUTPUT grpc/health/v1/health.pb.cc grpc/health/v1/health.pb.h
  COMMAND protobuf::protoc -I ${GRPC_PROTO_DIR} --cpp_out=. grpc/health/v1/health.proto)
list(APPEND stubs grpc/health/v1/health.pb.cc)

# For the checks that need the generated headers, and none of the objects.
add_custom_target(reckon_generated DEPENDS ${messages} ${stubs})

# Apart from the stubs, so that code that only handles messages does not pay for gRPC's headers.
add_library(reckon_messages STATIC ${messages})
target_include_directories(reckon_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(reckon_messages PUBLIC protobuf::libprotobuf)

add_library(reckon_stubs STATIC ${stubs})
target_link_libraries(reckon_stubs PUBLIC reckon_messages gRPC::grpc++)
# Generated files define the same private names, and none of them is on a hot path.
set_target_properties(reckon_messages reckon_stubs PROPERTIES UNITY_BUILD OFF)
target_compile_options(reckon_stubs PRIVATE -O0)
# Generated code is not ours to test, and takes the longest to compile under the sanitizers.
if(RECKON_SANITIZED)
  target_compile_options(reckon_messages PRIVATE -fno-sanitize=all -O0)
  target_compile_options(reckon_stubs PRIVATE -fno-sanitize=all)
endif()
