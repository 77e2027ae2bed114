const vec3 EMBER = vec3(1.0, 0.4, 0.1);
